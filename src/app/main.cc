#include <cstddef>

#include "app/commands.h"

int main(int argc, char** argv) {
  return lagwatch::app::Run({argv, static_cast<std::size_t>(argc)});
}
