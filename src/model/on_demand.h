#pragma once

#include <memory>

namespace lagwatch {

// A value that most groups never need. Until it is first changed it costs one pointer, and reads as
// a default-constructed T. Copies are deep.
template <typename T>
class OnDemand {
 public:
  OnDemand() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  OnDemand(T value) : value_(std::make_unique<T>(std::move(value))) {}
  OnDemand(const OnDemand& other) : value_(other ? std::make_unique<T>(*other) : nullptr) {}
  OnDemand(OnDemand&&) noexcept = default;
  OnDemand& operator=(OnDemand other) noexcept {
    value_.swap(other.value_);
    return *this;
  }
  ~OnDemand() = default;

  // Whether it has been changed.
  explicit operator bool() const { return value_ != nullptr; }
  const T& operator*() const { return value_ ? *value_ : Default(); }
  const T* operator->() const { return &**this; }

  // The reference holds until Reset.
  T& Change() {
    if (!value_) value_ = std::make_unique<T>();
    return *value_;
  }
  void Reset() { value_.reset(); }

 private:
  static const T& Default() {
    static const T value{};
    return value;
  }

  std::unique_ptr<T> value_;
};

}  // namespace lagwatch
