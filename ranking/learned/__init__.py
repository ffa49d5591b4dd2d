"""The learned ranking: a shortlist, its features, and a network that scores them."""
