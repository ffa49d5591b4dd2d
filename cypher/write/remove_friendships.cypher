// Remove friendships, however often and in whichever direction they are stored.
// :param {people: ['Ann'], friends: [['Bob', 'Cy']]}
UNWIND range(0, size($people) - 1) AS index
MATCH (person:Person {name: $people[index]})
UNWIND $friends[index] AS name
MATCH (friend:Person {name: name})
WITH person, friend, [(person)-[link:FRIEND]-(friend) | link] AS links
WHERE size(links) > 0
FOREACH (link IN links | DELETE link)
RETURN count(*) AS removed
