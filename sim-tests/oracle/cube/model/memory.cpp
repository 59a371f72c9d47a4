#include "oracle/cube/model/memory.hpp"

#include <stdexcept>

namespace oracle::cube {

void Value::depend_on(const Value& other) {
  if (!other.is_defined()) state = State::unspecified;
  if (other.accuracy > accuracy) accuracy = other.accuracy;
}

Memory::Memory(int size, std::uint8_t fill)
    : size_(size), blank_{{fill, State::never_written}, {}}, pages_((size + kPageSize - 1) / kPageSize) {}

Memory::Memory(const std::vector<std::uint8_t>& contents) : Memory(static_cast<int>(contents.size()), 0) {
  for (int address = 0; address < size_; ++address) write(address, 1, {contents[address]});
}

void Memory::require_inside(int address, int size) const {
  if (address < 0 || address + size > size_) throw std::logic_error("the kernel leaves a memory");
}

const Cell& Memory::at(int address) const {
  require_inside(address, 1);
  const std::vector<Cell>& page = pages_[address / kPageSize];
  return page.empty() ? blank_ : page[address % kPageSize];
}

Value Memory::read(int address, int size) const {
  Value whole;
  for (int i = 0; i < size; ++i) {
    const Value& byte = at(address + i).value;
    whole.bits |= byte.bits << (8 * i);
    if (byte.state > whole.state) whole.state = byte.state;
    if (byte.accuracy > whole.accuracy) whole.accuracy = byte.accuracy;
  }
  return whole;
}

void Memory::write(int address, int size, const Value& value, Mark mark) {
  require_inside(address, size);
  for (int i = 0; i < size; ++i) {
    std::vector<Cell>& page = pages_[(address + i) / kPageSize];
    if (page.empty()) page.assign(kPageSize, blank_);
    Cell& cell = page[(address + i) % kPageSize];
    cell = {value, mark};
    cell.value.bits = (value.bits >> (8 * i)) & 0xFF;
  }
}

}  // namespace oracle::cube
