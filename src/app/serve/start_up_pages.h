#pragma once

namespace lagwatch::app {

// Loading some 80 shared libraries and running their initialisers maps 15 MB of symbol tables and
// code that is never used again. This unmaps all read-only pages of the program and its libraries,
// and the kernel maps those that are still needed back from its page cache.
//
// Safe from any thread, but a debugger's breakpoints are lost with the pages.
void ReleaseStartUpPages();

}  // namespace lagwatch::app
