// The distinct values of an attribute, among the first so many people who have it.
// :param {attribute: 'city', people: 1000, limit: 100}
MATCH (person:Person)
WITH person[$attribute] AS value
WHERE value IS NOT NULL
WITH value
LIMIT $people
WITH DISTINCT value
LIMIT $limit
RETURN collect(value) AS values
