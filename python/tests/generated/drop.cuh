// The host's half of the library that drops objects.
#include <memsys.h>

extern "C" memsys_status drop_all(memsys_runtime* runtime, int blocks, int width, long long* memory) {
  const memsys_status status = memsys_attach_program(runtime);
  if (!status) drop<<<blocks, width>>>(memory);
  return status;
}
