"""What hardware costs: technologies, logic, wires, the die and its yield."""
