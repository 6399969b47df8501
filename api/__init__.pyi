from .floorplan.options import ChipOptions as ChipOptions
from .flow.area import price as price
from .flow.check import check_rtl as check_rtl
from .flow.exploring.budget_sweep import explore_budgets as explore_budgets
from .flow.exploring.explore import explore as explore
from .flow.exploring.goal import Goal as Goal
from .flow.fpga import build_for_fpga as build_for_fpga
from .flow.predict import predict as predict
from .flow.run import run_flow as run_flow
from .flow.train import train as train
from .flow.train import train_memory as train_memory
from .flow.verilog import export_verilog as export_verilog
from .model.classifier import CodonClassifier as CodonClassifier
from .model.errors import InputError as InputError
from .model.errors import ToolError as ToolError
from .model.importing.dwn import from_dwn as from_dwn
from .model.importing.trees import from_trees as from_trees
from .model.netfile import load_network as load_network
from .model.netfile import save_network as save_network
from .model.network import Level as Level
from .model.network import Network as Network
from .model.shape import Shape as Shape
from .on_data import evaluate as evaluate
from .on_data import simulate as simulate

__version__: str
