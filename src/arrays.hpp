#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "nashgraph/samples.hpp"
#include "nashgraph/sparse_rows.hpp"

// Conversions between NumPy arrays and the core's plain structs.

namespace nashgraph::bindings {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using RowArrays = std::tuple<Array<Index>, Array<Player>, Array<double>>;

template <class T>
std::vector<T> to_vector(const Array<T>& array) {
  return {array.data(), array.data() + array.size()};
}

/// Hands a vector's memory to NumPy.
template <class T>
py::array_t<T> to_array(std::vector<T>& items) {
  auto owned = std::make_unique<std::vector<T>>(std::move(items));
  const py::capsule owner(owned.get(), [](void* p) { delete static_cast<std::vector<T>*>(p); });
  const std::vector<T>* kept = owned.release();
  return py::array_t<T>(static_cast<py::ssize_t>(kept->size()), kept->data(), owner);
}

inline SparseRows to_rows(const std::optional<RowArrays>& arrays) {
  if (!arrays) return {};
  const auto& [starts, columns, values] = *arrays;
  return {to_vector(starts), to_vector(columns), to_vector(values)};
}

inline py::tuple to_arrays(SparseRows& rows) {
  return py::make_tuple(to_array(rows.starts), to_array(rows.columns), to_array(rows.values));
}

template <std::size_t Choice = 0>
Samples::Pointer typed_pointer(const py::array& array) {
  if constexpr (Choice == std::variant_size_v<Samples::Pointer>) {
    throw py::type_error("the core cannot read this dtype");
  } else {
    using Pointer = std::variant_alternative_t<Choice, Samples::Pointer>;
    using Item = std::remove_const_t<std::remove_pointer_t<Pointer>>;
    if (py::isinstance<py::array_t<Item>>(array)) return static_cast<Pointer>(array.data());
    return typed_pointer<Choice + 1>(array);
  }
}

inline Samples to_samples(const py::array& x, const std::optional<Array<double>>& weights = {}) {
  if (weights && weights->size() != x.shape(0)) throw py::value_error("one weight per sample");
  const auto step = [&](int axis) { return x.strides(axis) / x.itemsize(); };
  return {typed_pointer(x),
          x.shape(0),
          x.shape(1),
          x.shape(2),
          {step(0), step(1), step(2)},
          weights ? weights->data() : nullptr};
}

}  // namespace nashgraph::bindings
