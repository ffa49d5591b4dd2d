// Add the friendships that are not there yet, each listed under its earlier name.
// Every writer locks that person before it looks, so two loads cannot both create one friendship.
// Looking once a person is much quicker than a MERGE for each friendship.
// :param {people: ['Ann'], friends: [['Bob', 'Cy']]}
UNWIND range(0, size($people) - 1) AS index
CALL (index) {
  MATCH (person:Person {name: $people[index]})
  SET person.name = person.name
  WITH person, COLLECT { MATCH (person)-[:FRIEND]-(known) RETURN known } AS known
  UNWIND $friends[index] AS name
  MATCH (friend:Person {name: name})
  WHERE NOT friend IN known
  CREATE (person)-[:FRIEND]->(friend)
  RETURN count(*) AS created
}
RETURN sum(created) AS added
