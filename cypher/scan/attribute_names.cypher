// The properties that people have or, with onlyOurs, the attributes that graphfriends wrote.
// :param {onlyOurs: false}
MATCH (person:Person)
WITH DISTINCT CASE WHEN $onlyOurs THEN person.graphfriends_attributes ELSE keys(person) END AS keys
UNWIND keys AS key
RETURN collect(DISTINCT key) AS names
