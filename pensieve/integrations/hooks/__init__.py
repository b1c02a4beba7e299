"""`pensieve hook`. Each agent has a module whose `Adapter` reads its events and words the replies."""
