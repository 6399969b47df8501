"""The benchmarks, each a module and a section of docs/figures.md.

A module's docstring is its title and its method. Its function `figures` yields the result in
Markdown, and each parameter of that function names a folder of outside data. It runs in a process
of its own, in an empty working folder. `page.CHAPTERS` lists the modules.
"""
