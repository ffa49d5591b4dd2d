// Take back dismissals or, with another type for DISMISSED, the blocks or requests that we marked.
// :param {people: ['Lily'], others: ['LiLei'], onlyMarked: false}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
MATCH (other:Person {name: $others[index]})
UNWIND [(person)-[link:DISMISSED]->(other) | link] AS link
WITH link, NOT $onlyMarked OR coalesce(link.graphfriends = true, false) AS isOurs
FOREACH (_ IN CASE WHEN isOurs THEN [1] ELSE [] END | DELETE link)
RETURN count(CASE WHEN isOurs THEN 1 END) AS removed, count(CASE WHEN NOT isOurs THEN 1 END) AS kept
