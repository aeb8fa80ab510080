"""numba-cuda-mlir's kernels on the heap.

| Module | Job |
|---|---|
| `install` | Checks the release |
| `patch` | The seams: compiling, linking, caching, loading and waiting |
| `rewrite` | Moves a kernel's allocations onto the heap, and frees its arrays |
| `lifetimes` | What may still point to an array when its statement runs again |
| `lists.cu` | The device code that keeps a thread's arrays |

Only `install` can be imported without numba-cuda-mlir.
"""
