// Erase up to a limit of a person's relationships, and the person once none is left.
// :param {name: 'Ann', limit: 20000}
MATCH (person:Person {name: $name})
WITH person, COLLECT { MATCH (person)-[link]-() RETURN link LIMIT $limit } AS links
FOREACH (link IN links | DELETE link)
FOREACH (_ IN CASE WHEN size(links) < $limit THEN [1] ELSE [] END | DETACH DELETE person)
RETURN size(links) >= $limit AS more
