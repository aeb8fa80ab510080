#pragma once
#include <memsys.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                  \
  do {                                                                                     \
    if (!(condition)) {                                                                    \
      fprintf(stderr, "line %d: %s\nlast error: %s\n", __LINE__, #condition,               \
              memsys_last_error());                                                        \
      exit(100);                                                                           \
    }                                                                                      \
  } while (0)

#define EXPECT_FAILURE(call, status, text) \
  EXPECT((call) == (status) && strstr(memsys_last_error(), text))
