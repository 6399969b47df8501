"""Writes Yosys's netlist of an Amaranth design as Verilog that people and linters can read."""
