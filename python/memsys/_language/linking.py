"""What NVVM is given of a kernel. It is most of the time that a whole program takes to compile."""

from typing import Any

from . import arena, seams, switch

# The runtime inlines each change of a count. With more of them than this, that makes the link
# several times as slow, and the code too large for the instruction cache.
_MOST_INLINED = 150
_CHANGES = "incref", "decref"
# The test stays inline, so that it still vanishes for a view of an argument.
_OUTLINED = """
define linkonce_odr void @"memsys_{0}_unless_null"(i8* %meminfo) alwaysinline {{
  %is_null = icmp eq i8* %meminfo, null
  br i1 %is_null, label %done, label %count
count:
  call void @"memsys_{0}_out_of_line"(i8* %meminfo)
  br label %done
done:
  ret void
}}
define linkonce_odr void @"memsys_{0}_out_of_line"(i8* %meminfo) noinline {{
  call void @"NRT_{0}"(i8* %meminfo)
  ret void
}}
"""


def _outlined(text: str) -> str:
    for change in _CHANGES:
        if (call := f'call void @"NRT_{change}"') in text:
            text = text.replace(call, f'call void @"memsys_{change}_unless_null"')
            text += _OUTLINED.format(change)
    return text


def _texts(library: Any) -> list[str]:
    modules = library.modules
    texts = [str(module) for module in modules]
    calls = sum(text.count(f'call void @"NRT_{change}"') for text in texts for change in _CHANGES)
    if seams.uses_lto(library) and calls > _MOST_INLINED:
        texts = list(map(_outlined, texts))
    # For a debugger, each module is compiled alone.
    if (
        switch.is_optimizing
        and (entry := seams.entry_of(library))
        and not seams.is_debugged(library)
    ):
        texts = arena.place_locally(modules, texts, entry, seams.empty_module(library))
    return texts


def _modules(root: Any) -> list[Any]:
    """Each module once, where numba-cuda lists one for every path to it and NVVM parses them all.

    Callers come first, since NVVM drops a function that nothing has named yet.
    """
    seen, modules = set(), []

    def visit(library: Any) -> None:
        if library in seen:
            return
        seen.add(library)
        if not isinstance(library, seams.CUDACodeLibrary):
            modules.extend(library.modules)
            return
        for dispatcher, args in getattr(library, "memsys_callers", ()):
            if args in dispatcher.overloads:
                visit(dispatcher.overloads[args].library)
        for callee in seams.linked_libraries(library):
            visit(callee)
        modules.append(seams.own_module(library))

    visit(root)
    return modules[::-1]


seams.CUDACodeLibrary.modules = property(_modules)
seams.supply_llvm_texts(_texts)
