"""Ways to set an associative level's tables beyond the HC rule, and the choice among them all."""
