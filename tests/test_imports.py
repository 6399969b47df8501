"""No modules import each other in a circle, even inside a function or only for their types."""

from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("codonmesh", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "codonmesh.floorplan.cost.price" in imports["codonmesh.floorplan.cost.mesh_price"]
    # This raises a CycleError, which names the modules of the circle.
    TopologicalSorter(imports).prepare()
