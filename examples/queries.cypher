// Queries for the graph of examples/docs. Each runs on the embedded database and on Neo4j:
//   kgbuild query 'MATCH ...'

// Everything said of one entity, the best attested first
MATCH (:Entity {name: "Barack Obama"})-[r]->(b:Entity)
RETURN type(r) AS relation, b.name AS object, r.confidence AS confidence, r.support AS sentences
ORDER BY sentences DESC, confidence DESC, relation, object;

// A birthplace, with the sentences that state it
MATCH (:Entity {name: "Barack Obama"})-[r:PLACE_OF_BIRTH]->(p:Entity)
MATCH (c:Chunk)-[:FROM_DOCUMENT]->(d:Document)
WHERE c.id IN r.chunk_ids
RETURN p.name AS place, c.text AS sentence, d.path AS document
ORDER BY document, sentence;

// A symmetric fact is stored once, so match it without a direction
MATCH (:Entity {name: "Barack Obama"})-[:SPOUSE]-(s:Entity)
RETURN s.name AS spouse
ORDER BY spouse;

// Who went to the same school?
MATCH (a:Entity {name: "Barack Obama"})-[:EDUCATED_AT]->(s:Entity)<-[:EDUCATED_AT]-(b:Entity)
WHERE b.id <> a.id
RETURN s.name AS school, b.name AS person
ORDER BY school, person;

// Find an entity by a spelling that the text uses
MATCH (e:Entity)
WHERE "Obama" IN e.aliases
RETURN e.name AS name, e.type AS type
ORDER BY name;

// The best-connected people
MATCH (e:Entity {type: "Person"})-[r]-(:Entity)
WHERE type(r) <> "PREDICTED"
RETURN e.name AS person, count(r) AS facts
ORDER BY facts DESC, person LIMIT 10;

// Which documents speak of a place?
MATCH (:Entity {name: "Honolulu"})-[:FROM_CHUNK]->(c:Chunk)-[:FROM_DOCUMENT]->(d:Document)
RETURN d.path AS document, count(c) AS sentences
ORDER BY sentences DESC, document;

// The facts most worth checking: the least sure of those that one sentence states
MATCH (a:Entity)-[r]->(b:Entity)
WHERE r.support = 1
RETURN a.name AS subject, type(r) AS relation, b.name AS object, r.confidence AS confidence
ORDER BY confidence, subject, relation, object LIMIT 10;

// Predicted links, once `kgbuild complete --entity "Barack Obama" --write` has stored some
MATCH (a:Entity)-[p:PREDICTED]->(b:Entity)
RETURN a.name AS subject, p.relation AS relation, b.name AS object, p.probability AS probability
ORDER BY probability DESC, subject, relation, object;
