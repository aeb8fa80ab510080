// It is compiled without -rdc=true. No GPU is needed.
#include "expect.h"

int main() {
  EXPECT_FAILURE(memsys_attach_program(nullptr), MEMSYS_NOT_LINKED, "without -rdc=true");
  return 0;
}
