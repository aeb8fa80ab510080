// Bad input, from plain C, with the GPUs hidden.
#include "expect.h"

int main(void) {
  memsys_options options = {0};
  memsys_runtime* runtime = (memsys_runtime*)&options;
  memsys_stats stats;

  EXPECT(strcmp(memsys_last_error(), "") == 0);
  EXPECT_FAILURE(memsys_create(NULL, &runtime), MEMSYS_NO_DEVICE, "no CUDA d");
  EXPECT(runtime == NULL);
  EXPECT_FAILURE(memsys_create(NULL, NULL), MEMSYS_INVALID, "runtime is null");

  options.limit = " 1.5 gb";
  EXPECT(memsys_create(&options, &runtime) == MEMSYS_NO_DEVICE);
  options.limit = "lots";
  EXPECT_FAILURE(memsys_create(&options, &runtime), MEMSYS_INVALID, "options.limit is \"lots\"");
  options.reserved[7] = 1;
  EXPECT_FAILURE(memsys_create(&options, &runtime), MEMSYS_INVALID, "zero the struct");

  EXPECT_FAILURE(memsys_attach_module(NULL, NULL), MEMSYS_INVALID, "runtime is null");
  EXPECT(memsys_attach_function(NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_check(NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_set_stats(NULL, NULL, true) == MEMSYS_INVALID);
  EXPECT(memsys_get_stats(NULL, NULL, &stats) == MEMSYS_INVALID);
  EXPECT(memsys_trim(NULL, NULL, NULL) == MEMSYS_INVALID);
  memsys_destroy(NULL);
  return 0;
}
