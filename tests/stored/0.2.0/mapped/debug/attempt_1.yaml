prefixes: {rdfs: 'http://www.w3.org/2000/01/rdf-schema#', skos: 'http://www.w3.org/2004/02/skos/core#', space: 'https://example.org/space/ontology#', xsd: 'http://www.w3.org/2001/XMLSchema#'}

mappings:
  Agency:
    sources:
    - [tables/agencies.csv~csv]
    s: https://example.org/resource/Agency/$(name)
    po:
    - [a, 'space:Agency']
    - ['rdfs:label', $(name)]
    - ['skos:altLabel', $(aliases)]
    - ['space:foundingYear', $(founded), 'xsd:integer']
    - p: space:country
      o:
      - mapping: Country
        condition:
          function: equal
          parameters:
          - [str1, $(country)]
          - [str2, $(name)]
  Country:
    sources:
    - [tables/countries.csv~csv]
    s: https://example.org/resource/Country/$(name)
    po:
    - [a, 'space:Country']
    - ['rdfs:label', $(name)]
  Country_2:
    sources:
    - [views/countries_aliases_item.csv~csv]
    s: https://example.org/resource/Country/$(name)
    po:
    - ['skos:altLabel', $(aliases item)]

kgagents:
  format: kgagents.mapping
  version: 2
  tables:
  - name: agencies
    columns: [name, aliases, country, founded]
    reading: {delimiter: ',', header_row: 1}
  - name: countries
    columns: [name, aliases]
    reading: {delimiter: ',', header_row: 1}
  views:
  - name: countries_aliases_item
    table: countries
    columns: [name, aliases item]
    derived:
    - name: aliases item
      operation: item
      columns: [aliases]
      separator: ;
