// The learned ranking that `train` stored, as JSON, or null.
// :param {}
MATCH (model:GraphfriendsModel)
RETURN max(model.graphfriends_model) AS json
