"""What a model is: nodes, conditions, routing, rules and the JSON form."""
