// Bad input, from plain C, with the GPUs hidden.
#include "expect.h"

// Programs that were built with earlier headers have these.
typedef char options_keep_their_size[sizeof(memsys_options) == 96 ? 1 : -1];
typedef char stats_keep_their_size[sizeof(memsys_stats) == 48 ? 1 : -1];

static void pools_and_reports(void) {
  memsys_pool_options options = {0};
  memsys_pool* pool = (memsys_pool*)&options;
  memsys_report* report = (memsys_report*)&options;
  void* buffer = &options;
  memsys_packed packed;
  memsys_stats stats;

  EXPECT_FAILURE(memsys_pool_create(NULL, &pool), MEMSYS_NO_DEVICE, "no CUDA d");
  EXPECT(pool == NULL);
  EXPECT(memsys_pool_get_default(&pool) == MEMSYS_NO_DEVICE);
  options.max_size = "50%";
  EXPECT(memsys_pool_create(&options, &pool) == MEMSYS_NO_DEVICE);
  options.initial_size = "some";
  EXPECT_FAILURE(memsys_pool_create(&options, &pool), MEMSYS_INVALID, "initial_size is \"some\"");
  options.reserved[0] = 1;
  EXPECT_FAILURE(memsys_pool_create(&options, &pool), MEMSYS_INVALID, "zero the struct");

  EXPECT_FAILURE(memsys_pool_alloc(NULL, 8, 0, &buffer), MEMSYS_INVALID, "pool is null");
  EXPECT(buffer == NULL);
  EXPECT(memsys_pool_create(NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_pool_get_default(NULL) == MEMSYS_INVALID);
  EXPECT(memsys_pool_alloc_async(NULL, 8, 0, NULL, &buffer) == MEMSYS_INVALID);
  EXPECT(memsys_pool_free(NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_pool_free_async(NULL, NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_pool_trim(NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_pool_set_stats(NULL, true) == MEMSYS_INVALID);
  EXPECT(memsys_pool_get_stats(NULL, &stats) == MEMSYS_INVALID);
  EXPECT(memsys_pool_get_report(NULL, &report) == MEMSYS_INVALID && report == NULL);
  EXPECT(memsys_pool_check_leaks(NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_get_report(NULL, NULL, &report) == MEMSYS_INVALID);
  EXPECT(memsys_check_leaks(NULL, NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_pack_rows(NULL, NULL, NULL, 0, 1, NULL, &packed) == MEMSYS_INVALID);
  memsys_pool_destroy(NULL);
  memsys_report_destroy(NULL);
}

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
  EXPECT(memsys_before_launch(NULL) == MEMSYS_INVALID);
  EXPECT(memsys_check(NULL, NULL) == MEMSYS_INVALID);
  EXPECT(memsys_set_stats(NULL, NULL, true) == MEMSYS_INVALID);
  EXPECT(memsys_get_stats(NULL, NULL, &stats) == MEMSYS_INVALID);
  EXPECT(memsys_trim(NULL, NULL, NULL) == MEMSYS_INVALID);
  memsys_destroy(NULL);

  pools_and_reports();
  return 0;
}
