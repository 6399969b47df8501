"""Turns networks of lookup-table neurons into chips: Verilog, checked RTL and die area.

    import codonmesh

    trained = codonmesh.train("digits")
    codonmesh.export_verilog(trained.network, "chip")
    print(codonmesh.simulate(trained.network, trained.test.bits))
    print(codonmesh.price(trained.network))

The names are listed in `__init__.pyi`. Each is imported when it is first used.
"""

import lazy_loader

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
