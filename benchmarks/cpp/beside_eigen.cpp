// Each kernel that the core writes by hand, beside what Eigen offers for the same job.
// The last argument is 0 for ours and 1 for Eigen's.

#include <benchmark/benchmark.h>

#include <Eigen/Cholesky>
#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <numeric>

#include "covariance/dense_covariance.hpp"
#include "linalg/cholesky.hpp"
#include "linalg/eigensystem.hpp"
#include "nashgraph/flow.hpp"
#include "planted.hpp"

namespace nashgraph {
namespace {

const Resources kSingleThread{1, Index{1} << 30, {}};

/// All of H, from 1,000 samples.
void product_for_covariance(benchmark::State& state) {
  const Index columns = state.range(0);
  const Planted x(1000, columns, 1);
  const SampleReader reader(x.samples);
  const Eigen::Map<const Matrix> samples(x.values.data(), 1000, columns);
  Team::run(kSingleThread, 0, [&](Team& team) {
    while (state.KeepRunning()) {
      if (state.range(1) == 0) {
        benchmark::DoNotOptimize(DenseCovariance(reader, team).rows());
      } else {
        Matrix h = Matrix::Zero(columns, columns);
        h.selfadjointView<Eigen::Lower>().rankUpdate(samples.transpose());
        h.triangularView<Eigen::StrictlyUpper>() = h.transpose();
        benchmark::DoNotOptimize(h.data());
      }
    }
  });
}
BENCHMARK(product_for_covariance)
    ->ArgNames({"columns", "eigen"})
    ->ArgsProduct({{144, 3000}, {0, 1}});

/// The change in a gradient of 24 blocks after one block moves, which every sweep repeats.
void product_for_sweep(benchmark::State& state) {
  const Index k = state.range(0);
  const Index size = 24 * k;
  Matrix change = Matrix::Random(k, k);
  Matrix rows = Matrix::Random(k, size);
  Matrix gradient = Matrix::Zero(k, size);
  while (state.KeepRunning()) {
    if (state.range(1) == 0) {
      multiply(k, size, k, Strided<double>{change.data(), k}, Strided<double>{rows.data(), size},
               subtract_from({gradient.data(), size}));
    } else {
      gradient.noalias() -= change.transpose() * rows;
    }
    benchmark::ClobberMemory();
  }
}
BENCHMARK(product_for_sweep)->ArgNames({"k", "eigen"})->ArgsProduct({{1, 3, 8}, {0, 1}});

/// A factorisation, and a solve for three rows, at the sizes of working sets.
void cholesky(benchmark::State& state) {
  const Index size = state.range(0);
  const Matrix root = Matrix::Random(size, 2 * size);
  const Matrix given = root * root.transpose();
  Matrix matrix(size, size);
  Matrix rows(3, size);
  Team::run(kSingleThread, 0, [&](Team& team) {
    while (state.KeepRunning()) {
      matrix = given;
      rows.setOnes();
      if (state.range(1) == 0) {
        factorise({matrix.data(), size}, size, team);
        solve_rows({matrix.data(), size}, size, {rows.data(), size}, 3);
      } else {
        Eigen::Map<Eigen::MatrixXd> columns(matrix.data(), size, size);
        Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>>(columns).solveInPlace(rows.transpose());
      }
      benchmark::ClobberMemory();
    }
  });
}
BENCHMARK(cholesky)->ArgNames({"size", "eigen"})->ArgsProduct({{24, 144, 400}, {0, 1}});

/// Projects 64 rows on a subspace in which half of the coordinates each follow three of the rest.
/// Eigen is handed N = (I - L)^-1 V ready made, though longer chains would make that dense.
void conjugate_gradients(benchmark::State& state) {
  constexpr double kAccuracy = 1e-10;
  constexpr double kWeight = 0.35;
  const auto half = static_cast<Player>(state.range(0) / 2);
  Flow flow{{{0}, {}, {}}, {{0}, {}, {}}, half, std::vector<Player>(state.range(0))};
  std::iota(flow.order.begin(), flow.order.end(), 0);
  std::vector<Eigen::Triplet<double>> entries;
  std::mt19937_64 engine(half);
  for (Player row = 0; row < 2 * half; ++row) {
    SparseRows& part = row < half ? flow.sources : flow.links;
    for (Player third = 0; third < (row < half ? 1 : 3); ++third) {
      const auto leader = static_cast<Player>(third * (half / 3) + engine() % (half / 3));
      part.columns.push_back(row < half ? row : leader);
      part.values.push_back(row < half ? 1 : kWeight);
      entries.emplace_back(row, part.columns.back(), part.values.back());
    }
    for (SparseRows* rows : {&flow.links, &flow.sources})
      rows->starts.push_back(length(rows->columns));
  }
  Eigen::SparseMatrix<double> basis(state.range(0), half);
  basis.setFromTriplets(entries.begin(), entries.end());
  Eigen::LeastSquaresConjugateGradient<Eigen::SparseMatrix<double>> solver(basis);
  solver.setTolerance(kAccuracy);
  const Eigen::MatrixXd given = Eigen::MatrixXd::Random(state.range(0), 64);
  while (state.KeepRunning()) {
    Eigen::MatrixXd x = given;
    if (state.range(1) == 0) {
      project(flow, x.data(), 64, kAccuracy, kSingleThread);
    } else {
      x = basis * Eigen::MatrixXd(solver.solve(given));
    }
    benchmark::DoNotOptimize(x.data());
  }
}
BENCHMARK(conjugate_gradients)->ArgNames({"size", "eigen"})->ArgsProduct({{144, 6000}, {0, 1}});

}  // namespace
}  // namespace nashgraph
