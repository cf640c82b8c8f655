# Invented domains for training the planner, written by a language model.
#
# classes:    Name: how its members are named | how many | other nouns | subclasses (Child<Parent)
#             Members are a person, place, title, org or code, or are listed after "=".
# relations:  Subject Object | property names | nouns for the object | verbs | prepositions | many
#             "^" marks a property that points the other way, and a verb that the object does.
# attributes: Class | property names | type | nouns | adjectives or verb | unit
#             "-" marks an adjective that means less.
films:
  topic: [cinema, feature]
  classes:
    Film: title | 36 | movie, picture | Documentary, AnimatedFilm, ShortFilm
    Person: person | 30 | |
    Studio: org | 6 | production company |
    Genre: = Comedy, Drama, Thriller, Western, Horror, Romance | 6 | |
    Country: = France, Italy, Japan, Mexico, Sweden, India | 6 | nation |
    Award: title | 5 | prize |
  relations:
    - Film Person | director, directedBy, ^directed, hasDirector | director, filmmaker | ^direct | by |
    - Film Person | starring, ^actedIn, actor, castMember | actor, star | ^act in, ^appear in, feature | with | many
    - Film Studio | producedBy, studio, productionCompany | studio, producer | ^produce, ^make/made/made | from |
    - Film Genre | genre, hasGenre | genre | belong to | in | many
    - Person Country | bornIn, nationality, birthPlace | nationality, home country | come/came/come from | from |
    - Studio Country | basedIn, country | country | operate in | in |
    - Film Award | wonAward, award | award | win/won/won, receive | with | many
    - Film Film | sequelOf, follows, ^sequel, ^followedBy | prequel | follow | |
  attributes:
    - Film | runtime, durationMinutes | int 60 200 | runtime, duration, running time | long, -short | minutes
    - Film | releaseYear, year, released | year 1950 2020 | release year | released, made
    - Film | budget | money 1000 90000 | budget | expensive, -cheap | dollars
    - Film | rating, score | float 1 10 | rating, score | good, -bad
    - Person | birthDate, dateOfBirth, born | date 1930 1995 | birth date, date of birth | born
    - Film | language | category English, Spanish, Hindi, Korean | language
library:
  topic: [library, printed]
  classes:
    Book: title | 40 | title, work | Novel, Textbook, Biography, CrimeNovel<Novel
    Author: person | 16 | writer |
    Publisher: org | 6 | publishing house |
    Reader: person | 18 | patron, borrower |
    City: place | 7 | town |
    Form: = Memoir, Anthology, Atlas, Manual | 4 | |
    Subject: = history, chemistry, travel, cooking, philosophy | 5 | topic |
  relations:
    - Book Author | author, writtenBy, ^wrote, creator | author, writer | ^write/wrote/written | by | many
    - Book Publisher | publisher, publishedBy, ^publishes | publisher | ^publish | from |
    - Book Form | form, hasCategory, bookType | form | | |
    - Reader Book | borrowed, hasBorrowed, ^lentTo | | borrow, read/read/read | with | many
    - Publisher City | locatedIn, city, headquarters | city, headquarters | sit/sat/sat in | in |
    - Reader City | livesIn, residence | home town, residence | live in | from, in |
    - Book Subject | subject, about, hasTopic | subject, topic | cover, deal/dealt/dealt with | about, on | many
    - Author Author | influencedBy, ^influenced | | ^influence, ^inspire | | many
  attributes:
    - Book | pages, numberOfPages, pageCount | int 80 900 | page count, number of pages | long, -short | pages
    - Book | publicationYear, published | year 1900 2022 | publication year | published
    - Book | price | money 5 90 | price, cost | expensive, -cheap | euros
    - Book | isbn | code | ISBN
    - Reader | age | int 12 85 | age | old, -young | years
    - Book | inPrint, isInPrint | flag | in print
    - Reader | email | code | email, email address
hospital:
  topic: [medical, hospital]
  classes:
    Doctor: person | 16 | physician | Surgeon, Resident
    Patient: person | 36 | |
    Ward: title | 6 | unit |
    Drug: place | 12 | medication, medicine | Antibiotic, Painkiller
    Disease: = asthma, diabetes, influenza, migraine, anaemia, arthritis | 6 | condition, illness |
    Clinic: org | 4 | hospital |
  relations:
    - Patient Doctor | treatedBy, ^treats, attendingDoctor | doctor, physician | ^treat, ^look after | of |
    - Patient Disease | diagnosis, diagnosedWith, hasCondition | diagnosis | suffer from | with | many
    - Patient Drug | takes, prescription, medication | medication | take/took/taken, receive | on | many
    - Doctor Ward | worksIn, ward, ^hasStaff | ward | work in | in, from |
    - Ward Clinic | partOf, ^hasWard, clinic | clinic | belong to | in, at |
    - Doctor Doctor | supervisor, reportsTo, ^supervises, supervisedBy | supervisor, boss | ^supervise, report to | under |
  attributes:
    - Patient | age | int 2 95 | age | old, -young | years
    - Patient | weightKg, weight | float 10 130 | weight | heavy, -light | kg
    - Patient | admissionDate, admittedOn | date 2015 2023 | admission date | admitted
    - Doctor | salary | money 50000 200000 | salary, pay | | dollars
    - Ward | beds, bedCount, numberOfBeds | int 4 60 | number of beds | large, -small | beds
    - Doctor | specialty | category cardiology, neurology, oncology, radiology | specialty, field
    - Patient | insured, isInsured | flag | insured
    - Doctor | phone, telephone | code | phone number, phone
geography:
  topic: [major, mapped]
  classes:
    Town: place | 30 | city, settlement | Village, Resort
    Province: place | 9 | region |
    State: place | 4 | |
    River: place | 12 | waterway |
    Mountain: place | 14 | peak, summit | Volcano
    Mayor: person | 30 | |
  relations:
    - Town Province | locatedIn, province, ^contains | province | lie/lay/lain in | in |
    - Province State | partOf, state, inState | state | belong to | in, of |
    - River Province | flowsThrough, crosses | | flow through, cross, run/ran/run through | in | many
    - Mountain Province | inProvince, location | location | stand/stood/stood in | in |
    - River River | tributaryOf, flowsInto, ^hasTributary | | flow into, feed/fed/fed | |
    - Town Mayor | mayor, governedBy, ^governs | mayor | ^govern, ^lead/led/led | |
    - Province Town | capital, ^capitalOf, hasCapital | capital | | |
  attributes:
    - Town | population, inhabitants | int 500 900000 | population | large, big, populous, -small | inhabitants
    - Province | area, areaKm2 | int 100 9000 | area, size | large, -small
    - River | length, lengthKm | int 20 2500 | length | long, -short | km
    - Mountain | elevation, height, altitude | int 600 6000 | elevation, height | high, tall, -low | metres
    - Town | founded, foundingYear | year 1600 1950 | founding year | founded, established
    - Town | postalCode | code | postal code, zip code
music:
  topic: [music, studio]
  classes:
    Album: title | 26 | record | LiveAlbum, Compilation
    Song: title | 45 | track |
    Band: org | 10 | group |
    Musician: person | 26 | artist | Singer, Drummer, Guitarist
    RecordLabel: org | 4 | label |
    Style: = Jazz, Folk, Punk, Blues, Reggae | 5 | genre |
  relations:
    - Song Album | onAlbum, ^hasTrack, album | album | appear on | on, from |
    - Album Band | byArtist, recordedBy, ^recorded, performer | band | ^record, ^release | by |
    - Musician Band | memberOf, ^member, playsIn, ^hasMember | band | play in, belong to | in, from | many
    - Band RecordLabel | signedTo, recordLabel | label | sign with | on |
    - Band Style | style, genre | style, genre | play | | many
    - Song Musician | composer, composedBy, ^composed | composer, songwriter | ^compose, ^write/wrote/written | by |
  attributes:
    - Song | duration, lengthSeconds | int 90 600 | duration, length | long, -short | seconds
    - Album | releaseDate, releasedOn | date 1965 2020 | release date | released
    - Album | copiesSold, sales | int 1000 900000 | sales | | copies
    - Song | popularity, popularityScore | int 1 999 | popularity | popular
    - Band | formedIn, yearFormed | year 1960 2010 | formation year | formed, founded
    - Album | format | category vinyl, cassette, digital | format
    - Song | explicit, isExplicit | flag | explicit
university:
  topic: [academic, university]
  classes:
    Student: person | 34 | | Undergraduate, DoctoralStudent
    Professor: person | 14 | lecturer, teacher |
    Course: title | 18 | class, module | Seminar, Workshop
    Faculty: = Physics, Law, Economics, Linguistics, Medicine | 5 | school |
    Paper: title | 26 | publication, article |
    Campus: place | 3 | site |
  relations:
    - Student Course | enrolledIn, takesCourse, attends | | take/took/taken, attend, enrol in | in | many
    - Course Professor | taughtBy, ^teaches, instructor | instructor, teacher | ^teach/taught/taught | by |
    - Student Professor | advisor, advisedBy, ^advises | advisor, supervisor | ^advise, ^supervise | of |
    - Professor Faculty | affiliation, worksFor, memberOf | faculty | work in, belong to | in, from |
    - Paper Professor | author, ^authorOf | author | ^write/wrote/written, ^publish | by | many
    - Paper Paper | cites, ^citedBy, references | | cite | | many
    - Course Course | prerequisite, requires, ^prerequisiteOf | prerequisite | require | |
    - Faculty Campus | campus, locatedAt | campus | | on, at |
  attributes:
    - Course | credits, creditPoints | int 2 15 | number of credits | | credits
    - Student | gpa, averageGrade | float 1 4 | GPA, average grade | good, -bad
    - Paper | year, publicationYear | year 1995 2023 | year | published, written
    - Professor | hireDate, hiredOn | date 1985 2021 | hire date | hired
    - Course | difficultyIndex, difficulty | float 1 9 | difficulty | difficult
    - Course | level | category introductory, intermediate, advanced | level
    - Professor | office | code | office
    - Professor | tenured, hasTenure | flag | tenured
zoo:
  topic: [zoo, wild]
  classes:
    Animal: place | 40 | creature | Mammal, Bird, Reptile, Primate<Mammal, Rodent<Mammal, Parrot<Bird
    Keeper: person | 10 | caretaker |
    Enclosure: title | 9 | pen |
    Breed: = Zebra, Otter, Penguin, Lemur, Gecko | 5 | species |
    Food: = fish, hay, fruit, insects, seeds, meat | 6 | |
    Continent: = Africa, Asia, Europe, Oceania | 4 | |
    Sponsor: org | 7 | donor |
  relations:
    - Animal Enclosure | livesIn, housedIn, enclosure, ^houses | enclosure, home | live in | in |
    - Animal Keeper | keeper, caredForBy, ^caresFor | keeper | ^care for, ^look after, ^feed/fed/fed | |
    - Animal Breed | species, breed, category | species | belong to | |
    - Animal Food | eats, diet | diet | eat/ate/eaten, feed/fed/fed on | | many
    - Animal Continent | nativeTo, origin | origin | come/came/come from | from |
    - Animal Animal | mother, hasMother, ^motherOf | mother | | |
    - Enclosure Sponsor | sponsoredBy, ^sponsors, funder | sponsor | ^sponsor, ^fund | | many
  attributes:
    - Animal | mass, weight, weightKg | float 1 900 | weight, mass | heavy, -light | kg
    - Animal | birthDate, born | date 1995 2023 | birth date, birthday | born
    - Animal | topSpeed, speed | int 2 90 | speed, top speed | fast, -slow
    - Animal | dangerLevel, danger | int 1 99 | danger level | dangerous
    - Enclosure | area, size | int 20 4000 | area, size | big, large, -small
    - Animal | conservationStatus, status | category endangered, vulnerable, stable | conservation status, status
    - Enclosure | heated, isHeated | flag | heated
software:
  topic: [software, open]
  classes:
    Package: place | 28 | library, module | Plugin, Framework
    Developer: person | 18 | programmer, engineer |
    Bug: code | 40 | issue, defect |
    Language: = Python, Rust, Haskell, Java, Fortran | 5 | programming language |
    Team: title | 5 | squad |
    Licence: = MIT, GPL, BSD, Apache | 4 | license |
  relations:
    - Package Package | dependsOn, dependency, ^requiredBy | dependency | depend on, require, need | | many
    - Package Developer | maintainer, maintainedBy, ^maintains | maintainer, owner | ^maintain, ^own | by |
    - Bug Package | affects, foundIn, ^hasBug | | affect | in |
    - Bug Developer | assignee, assignedTo | assignee | ^handle, ^work on | |
    - Bug Developer | reporter, reportedBy, ^reported | reporter | ^report, ^file | from |
    - Package Language | writtenIn, language | language | use | in |
    - Developer Team | memberOf, team, ^hasMember | team | belong to, work in | in, on |
    - Package Licence | licence, licensedUnder | licence | | under |
  attributes:
    - Package | downloads, downloadCount | int 100 800000 | number of downloads | | downloads
    - Package | sizeKb, size | int 10 9000 | size | large, big, -small
    - Package | stabilityScore, stability | float 0 9 | stability | stable
    - Bug | openedOn, created | date 2016 2024 | creation date | opened, created
    - Bug | severity | category critical, major, minor, trivial | severity
    - Bug | state, status | category unresolved, closed, reopened | status, state
    - Package | deprecated, isDeprecated | flag | deprecated
    - Package | version | code | version
museum:
  topic: [art, famous]
  classes:
    Artwork: title | 42 | work, piece | Painting, Sculpture, Drawing, Portrait<Painting
    Artist: person | 16 | |
    Museum: org | 7 | gallery |
    City: place | 5 | town |
    Country: = Spain, Germany, Greece, China, Brazil | 5 | |
    Movement: = Cubism, Baroque, Realism, Surrealism | 4 | style |
    Exhibition: title | 8 | show |
  relations:
    - Artwork Artist | creator, createdBy, ^created, artist | creator, artist | ^create, ^paint, ^make/made/made | by |
    - Artwork Museum | heldBy, collection, ^owns | owner | ^own, ^hold/held/held, hang/hung/hung in | in, at |
    - Museum City | locatedIn, city | city, location | stand/stood/stood in | in |
    - City Country | country, inCountry | country | lie/lay/lain in | in |
    - Artist Movement | movement, associatedWith | movement | belong to, follow | of | many
    - Artist Artist | studentOf, teacher, ^taught | teacher | ^teach/taught/taught, study under | |
    - Exhibition Artwork | features, ^shownIn, exhibit | | feature, include | with | many
  attributes:
    - Artwork | heightCm, height | int 20 400 | height | tall, -short | cm
    - Artwork | widthCm, width | int 20 400 | width | wide, -narrow | cm
    - Artwork | yearCreated, completed | year 1600 1990 | year of creation | completed, finished
    - Artwork | insuredValue, value | money 1000 900000 | value, insured value | expensive | euros
    - Museum | annualVisitors, visitors | int 9000 900000 | number of visitors | | visitors
    - Artwork | material, medium | category oil, bronze, marble, charcoal | material, medium
    - Artist | deathYear, died | year 1650 2000 | year of death | buried
transport:
  topic: [passenger, public]
  classes:
    Vehicle: code | 32 | | Bus, Tram, Ferry, Minibus<Bus
    Route: title | 12 | line |
    Stop: place | 22 | station |
    Driver: person | 18 | |
    Operator: org | 4 | company, carrier |
    District: place | 5 | borough, area |
    VehicleModel: = Coach, Shuttle, Trolley, Railcar | 4 | model |
    Maker: org | 5 | manufacturer |
  relations:
    - Vehicle Route | servesRoute, route, assignedTo | route | serve, run/ran/run on | on |
    - Vehicle VehicleModel | model, category, hasModel | model | | |
    - Route Stop | stopsAt, hasStop, ^servedBy | stop | stop/stopped/stopped at, call at | through, via | many
    - Route Stop | terminus, endsAt | terminus | end at, terminate at | to |
    - Driver Vehicle | drives, ^drivenBy, ^driver | vehicle | drive/drove/driven | of | many
    - Route Operator | operator, operatedBy, ^operates | operator | ^operate, ^run/ran/run | of |
    - Stop District | district, locatedIn | district | lie/lay/lain in | in |
    - Vehicle Maker | manufacturer, builtBy, madeBy | manufacturer, maker | ^build/built/built, ^manufacture | from |
  attributes:
    - Vehicle | seats, seatingCapacity, capacity | int 8 300 | capacity, number of seats | large, big, -small | seats
    - Vehicle | yearBuilt, buildYear | year 1985 2023 | build year | built
    - Route | lengthKm, distance | float 2 80 | length, distance | long, -short | km
    - Route | fare, ticketPrice | money 1 20 | fare, ticket price | expensive, -cheap | euros
    - Vehicle | efficiency, fuelEfficiency | float 1 40 | efficiency | efficient
    - Vehicle | fuel, fuelType | category diesel, electric, hybrid | fuel, fuel type
    - Stop | wheelchairAccessible, accessible | flag | accessible
    - Driver | licenceNumber | code | licence number
cooking:
  topic: [tasty, kitchen]
  classes:
    Recipe: title | 36 | dish, meal | Soup, Salad, Dessert, Cake<Dessert
    Ingredient: = garlic, butter, rice, lemon, basil, flour, honey, almonds, lentils, ginger | 10 | |
    Chef: person | 12 | cook |
    Cuisine: = Thai, Lebanese, Nordic, Cajun, Sicilian | 5 | |
    Course: = Starter, Snack, Side, Roast | 4 | |
    Farm: org | 6 | grower |
    Cookbook: title | 7 | book |
  relations:
    - Recipe Ingredient | hasIngredient, ingredient, uses, ^usedIn | ingredient | use, contain, need, call for | with | many
    - Recipe Course | course, category, servedAs | course | | | many
    - Recipe Chef | createdBy, author, ^invented | creator, author | ^create, ^invent | by |
    - Recipe Cuisine | cuisine, fromCuisine | cuisine | belong to | from |
    - Ingredient Farm | grownBy, source, ^grows | grower, source | ^grow/grew/grown, ^provide | from |
    - Recipe Cookbook | publishedIn, ^includes | cookbook | appear in | in, from |
    - Chef Chef | mentor, trainedBy, ^trained | mentor | ^train, ^mentor | |
  attributes:
    - Recipe | cookingTime, prepMinutes | int 5 240 | cooking time, preparation time | long, -short | minutes
    - Recipe | calories, energyKcal | int 80 1400 | calorie count | | calories
    - Recipe | servings, serves | int 1 12 | number of servings | | servings
    - Recipe | difficulty | category easy, medium, hard | difficulty
    - Recipe | vegetarian, isVegetarian | flag | vegetarian
    - Cookbook | published, year | year 1970 2022 | publication year | published
    - Recipe | stars, rating | float 1 5 | rating | good, -bad
