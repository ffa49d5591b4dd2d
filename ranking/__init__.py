"""Candidates, scores, top k and filling; common friends; evaluating. It sees only arrays."""
