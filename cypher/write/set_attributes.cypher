// Set people's attributes, adding those who are new, and list on each the ones that graphfriends
// wrote. A null removes an attribute: anyone else's only with force.
// :param {names: ['Ann'], changes: [{city: 'Oslo', age: null}], force: false}
// New people wait here while a backup holds the gate.
CALL () { MATCH (gate:GraphfriendsGate) SET gate.shut = gate.shut }
UNWIND range(0, size($names) - 1) AS index
MERGE (person:Person {name: $names[index]})
SET person.name = person.name
WITH person, $changes[index] AS values, coalesce(person.graphfriends_attributes, []) AS ours
WITH person, values, ours, [key IN keys(values) WHERE CASE
  WHEN values[key] IS NULL THEN person[key] IS NOT NULL AND ($force OR key IN ours)
  ELSE person[key] IS NULL OR person[key] <> values[key]
END] AS changed
WHERE changed <> []
WITH person, values, changed, [key IN ours WHERE NOT key IN changed]
  + [key IN changed WHERE values[key] IS NOT NULL] AS ours
FOREACH (key IN changed | SET person[key] = values[key])
SET person.graphfriends_attributes = CASE WHEN ours <> [] THEN ours END
RETURN count(*) AS changed
