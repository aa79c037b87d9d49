// What every use of AWS's C library needs.
#pragma once

#include <aws/auth/auth.h>
#include <aws/common/byte_buf.h>

#include <string>
#include <string_view>

namespace lagwatch::kafka {

// Starts the library on first use. Safe from any thread.
inline aws_allocator* AwsAllocator() {
  static aws_allocator* const allocator = [] {
    aws_auth_library_init(aws_default_allocator());
    return aws_default_allocator();
  }();
  return allocator;
}

inline aws_byte_cursor AwsCursor(std::string_view text) {
  return aws_byte_cursor_from_array(text.data(), text.size());
}

inline std::string AwsText(aws_byte_cursor cursor) { return {cursor.ptr, cursor.ptr + cursor.len}; }

}  // namespace lagwatch::kafka
