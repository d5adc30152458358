"""Measures pointee beside LLVM 22 on real programs. Run `python3 -m bench --help` in the project's root."""
