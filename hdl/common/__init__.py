"""What both styles use: streams, memories, ports and names."""
