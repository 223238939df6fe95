"""What the programs in one run of the runner share: input, output, memory and a time limit."""

from collections.abc import Sequence

SECONDS = 2
"""Of the processor's time, for all the rows of a job. Compiling them does not count."""

_ALIGNMENT = 1024  # Of a buffer. As many bytes before and after it take a stray access.
MAX_BUFFERS = 256

DECLARATIONS = f"""
    llvm.func @get(!llvm.ptr, i64)
    llvm.func @put(!llvm.ptr, i64)
    llvm.func @drain(!llvm.ptr, i64)
    llvm.func @reserve(i64) -> !llvm.ptr
    llvm.mlir.global external @freed() : !llvm.array<{MAX_BUFFERS} x i8>
"""

SHARED = ("get", "put", "drain", "reserve", "freed", "free")
"""What `main` defines or declares for all the programs."""


def main(entries: Sequence[str]) -> str:
    """Calls each entry point. A timer of the process's own time ends one that does not return."""
    restart = "llvm.call @setitimer(%virtual, %timer, %null) : (i32, !llvm.ptr, !llvm.ptr) -> i32"
    calls = "\n".join(f"{restart}\nllvm.call @{name}() : () -> ()" for name in entries)
    moves = "\n".join(
        f"""llvm.mlir.global external @{file}() : !llvm.ptr
        llvm.func @{function}(!llvm.ptr, i64, i64, !llvm.ptr) -> i64
        llvm.func @{name}(%at: !llvm.ptr, %size: i64) {{
          %one = llvm.mlir.constant(1 : i64) : i64
          %place = llvm.mlir.addressof @{file} : !llvm.ptr
          %file = llvm.load %place : !llvm.ptr -> !llvm.ptr
          llvm.call @{function}(%at, %one, %size, %file) : (!llvm.ptr, i64, i64, !llvm.ptr) -> i64
          llvm.return
        }}"""
        for name, function, file in (("get", "fread", "stdin"), ("put", "fwrite", "stdout"))
    )
    return f"""
        {moves}
        llvm.mlir.global internal @freed(dense<0> : tensor<{MAX_BUFFERS}xi8>)
          : !llvm.array<{MAX_BUFFERS} x i8>
        llvm.mlir.global internal @limit(dense<[0, 0, {SECONDS}, 0]> : tensor<4xi64>)
          : !llvm.array<4 x i64>
        llvm.func @setitimer(i32, !llvm.ptr, !llvm.ptr) -> i32
        llvm.func @memalign(i64, i64) -> !llvm.ptr
        llvm.func @bzero(!llvm.ptr, i64)
        llvm.func @free(!llvm.ptr)
        llvm.func @drain(%at: !llvm.ptr, %size: i64) {{
          llvm.call @put(%at, %size) : (!llvm.ptr, i64) -> ()
          llvm.call @bzero(%at, %size) : (!llvm.ptr, i64) -> ()
          llvm.return
        }}
        llvm.func @reserve(%size: i64) -> !llvm.ptr {{
          %margin = llvm.mlir.constant({_ALIGNMENT} : i64) : i64
          %margins = llvm.mlir.constant({2 * _ALIGNMENT} : i64) : i64
          %all = llvm.add %size, %margins : i64
          %start = llvm.call @memalign(%margin, %all) : (i64, i64) -> !llvm.ptr
          llvm.call @bzero(%start, %all) : (!llvm.ptr, i64) -> ()
          %at = llvm.getelementptr %start[{_ALIGNMENT}] : (!llvm.ptr) -> !llvm.ptr, i8
          llvm.return %at : !llvm.ptr
        }}
        llvm.func @release(%at: !llvm.ptr) {{
          %marks = llvm.mlir.addressof @freed : !llvm.ptr
          %first = llvm.ptrtoint %marks : !llvm.ptr to i64
          %this = llvm.ptrtoint %at : !llvm.ptr to i64
          %number = llvm.sub %this, %first : i64
          %count = llvm.mlir.constant({MAX_BUFFERS} : i64) : i64
          %is_given = llvm.icmp "ult" %number, %count : i64
          llvm.cond_br %is_given, ^mark, ^free
        ^mark:
          %one = llvm.mlir.constant(1 : i8) : i8
          llvm.store %one, %at : i8, !llvm.ptr
          llvm.return
        ^free:
          llvm.call @free(%at) : (!llvm.ptr) -> ()
          llvm.return
        }}
        llvm.func @main() {{
          %virtual = llvm.mlir.constant(1 : i32) : i32
          %timer = llvm.mlir.addressof @limit : !llvm.ptr
          %null = llvm.mlir.zero : !llvm.ptr
          {calls}
          llvm.return
        }}
    """
