agencies: agencies.ttl
bodies:
  source: bodies.ttl
  description: Planets and their moons
  examples: ["Which moons orbit Mars?"]
