"""The outside programs that read the Verilog: Yosys and nextpnr."""
