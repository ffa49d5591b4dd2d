// Whether the database holds any data that graphfriends did not write.
// :param {labels: ['GraphfriendsLoad'], properties: ['graphfriends_attributes']}
RETURN EXISTS {
  MATCH (person)
  WHERE CASE WHEN labels(person) = ['Person']
    THEN NOT person.name IS :: STRING NOT NULL OR any(key IN keys(person)
      WHERE NOT key IN $properties + coalesce(person.graphfriends_attributes, []))
    ELSE size(labels(person)) <> 1 OR NOT labels(person)[0] IN $labels
  END
} OR EXISTS {
  MATCH ()-[link]->()
  WHERE NOT CASE type(link)
    WHEN 'FRIEND' THEN keys(link) = [] OR keys(link) = ['since'] AND link.since IS :: ZONED DATETIME
    WHEN 'DISMISSED' THEN keys(link) = []
    ELSE keys(link) = ['graphfriends']
  END
} AS found
