// Remove friendships, however often and in whichever direction they are stored.
// :param {people: ['Ann', 'Ann'], friends: ['Bob', 'Cy']}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
MATCH (friend:Person {name: $friends[index]})
WITH [(person)-[link:FRIEND]-(friend) | link] AS links
WHERE size(links) > 0
FOREACH (link IN links | DELETE link)
RETURN count(*) AS removed
