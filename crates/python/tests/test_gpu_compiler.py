"""What a Python GPU compiler does: build IR with llvmlite, optimise it, retype it and hand it to libnvvm."""

import subprocess
import sys

import pointee
import pytest
from llvmlite import binding, ir

I32, FLOAT, POINTER = ir.IntType(32), ir.FloatType(), ir.PointerType()


def clamp_kernel():
    """out[i] = data[min(i, length - 1)] * 2, for an array passed as a pointer to {length, data}."""
    module, array = ir.Module(), ir.LiteralStructType([I32, POINTER])
    module.triple, module.data_layout = "nvptx64-nvidia-cuda", "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
    kernel = ir.Function(module, ir.FunctionType(ir.VoidType(), [POINTER, POINTER]), "clamp")
    module.add_named_metadata("nvvm.annotations", [kernel, "kernel", I32(1)])
    build, (source, out) = ir.IRBuilder(kernel.append_basic_block()), kernel.args
    thread = build.call(ir.Function(module, ir.FunctionType(I32, []), "llvm.nvvm.read.ptx.sreg.tid.x"), [])
    last = build.sub(build.load(source, typ=I32), I32(1))
    index = build.select(build.icmp_signed("<", thread, last), thread, last)
    data = build.load(build.gep(source, [I32(0), I32(1)], source_etype=array), typ=POINTER)
    doubled = build.fmul(build.load(build.gep(data, [index], source_etype=FLOAT), typ=FLOAT), FLOAT(2))
    build.store(doubled, build.gep(out, [thread], source_etype=FLOAT))
    build.ret_void()
    return str(module)


def optimised(text):
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    machine = binding.Target.from_default_triple().create_target_machine()
    builder = binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module := binding.parse_assembly(text), builder)
    assert "llvm.smin" in str(module), "the kernel should need lowering"
    return module.as_bitcode()


@pytest.mark.parametrize("prepare", [str, optimised])
def test_libnvvm_compiles_a_retyped_kernel(prepare, root, tmp_path):
    source = prepare(clamp_kernel())
    assert "float* " in pointee.retype(source, consumer="nvvm")
    (tmp_path / "clamp.bc").write_bytes(pointee.retype(source, consumer="nvvm", bitcode=True))
    compiler = [sys.executable, root / "crates/oracle/tools/nvvm.py"]
    ptx = subprocess.check_output([*compiler, tmp_path / "clamp.bc"], text=True)
    assert ".entry clamp(" in ptx and "min.s32" in ptx and "st.global.f32" in ptx
