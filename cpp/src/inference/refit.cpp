#include "inference/refit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "inference/levels.hpp"
#include "inference/settings.hpp"

namespace nashgraph {
namespace {

constexpr double kRidge = 1e-12;        // Settles the weights on columns that repeat others.
constexpr double kExact = 1e-10;        // Of a variance: a smaller residual is round-off.
constexpr double kLeastFreedom = 1e-3;  // Of a row, one less its leverage.
constexpr Index kEnoughRows = 16'384;
constexpr double kAlike =
    0.1;  // How far a sample's share of the evidence may be from its share of rows.

}  // namespace

// With Z the sources, B their coefficients and P = (Z Z')^-1, source j's own part of the fit is
// f = B_j P_jj^-1 (P Z)_j. In the metric of the residuals e, the evidence is |f|^4 over the sum of
// (e_t' f_t / (1 - leverage_t))^2.
Response Refitter::refit(const std::vector<Player>& players, const Matrix& feedback) {
  const Index k = data_.k();
  const Index count = length(players) - 1;
  const Index width = count * k;
  const MatrixView gram = moments_.complete(players);
  Response response{std::vector<Edge>(count), gram.topLeftCorner(k, k)};
  if (count == 0) return response;

  Matrix to_sources = Matrix::Identity(k + width, k + width).bottomRows(width);
  if (feedback.size() > 0) to_sources.leftCols(k) = -feedback;
  const Matrix cross = to_sources * gram;
  Matrix inner = cross * to_sources.transpose();
  regularise(inner, kRidge);
  const Matrix precision = inverse_of(inner);
  const Matrix to_dual = precision * to_sources;
  const Matrix slopes = cross.leftCols(k).transpose() * precision;
  Matrix to_residual = -slopes * to_sources;
  to_residual.leftCols(k) += Matrix::Identity(k, k);
  response.residual = to_residual * gram * to_residual.transpose();

  Matrix metric = response.residual;
  metric.diagonal() += kExact * gram.diagonal().head(k);
  regularise(metric, 0);
  const Matrix whitener = Eigensystem().whitener(metric).transpose();
  Matrix maps(k + 2 * width, k + width);  // From the columns to e, to each f, and to Z whitened.
  maps.topRows(k) = whitener * to_residual;
  maps.bottomRows(width) = Eigen::LLT<Matrix>(inner).matrixL().solve(to_sources);
  for (Index j = 0; j < count; ++j) {
    maps.middleRows((j + 1) * k, k) = whitener * slopes.middleCols(j * k, k) *
                                      inverse_of(precision.block(j * k, j * k, k, k)) *
                                      to_dual.middleRows(j * k, k);
  }

  Eigen::ArrayXd explained = Eigen::ArrayXd::Zero(count);
  Eigen::ArrayXd scatter = explained;
  Eigen::ArrayXd parts = explained;
  Eigen::Array<double, 1, Eigen::Dynamic> room;
  Eigen::Array<double, 1, Eigen::Dynamic> shared;
  Eigen::Array<double, 1, Eigen::Dynamic> own;
  const auto add_piece = [&](const MatrixView& piece) {
    const Index stride = odd_stride(piece.cols());
    const Strided<double> mapped{series_.reserve(maps.rows() * stride), stride};
    multiply(maps.rows(), piece.cols(), maps.cols(),
             Strided<const double>{maps.data(), maps.cols()}.transposed(),
             Strided<const double>{piece.data(), piece.outerStride()}, store_in(mapped));
    const MatrixView series = view(mapped, maps.rows(), piece.cols());
    room.setOnes(piece.cols());
    for (Index c = 0; c < width; ++c) room -= series.row(k + width + c).array().square();
    room = room.max(kLeastFreedom).inverse();
    for (Index j = 0; j < count; ++j) {
      shared.setZero(piece.cols());
      own.setZero(piece.cols());
      for (Index a = 0; a < k; ++a) {
        shared += series.row(a).array() * series.row((j + 1) * k + a).array();
        own += series.row((j + 1) * k + a).array().square();
      }
      explained[j] += own.sum();
      scatter[j] += (shared * room).square().sum();
      parts[j] += (shared + own).square().sum();
    }
  };
  // On a long panel a sample of the rows shows how they scatter, unless it misses where the
  // evidence lies.
  const Index step = std::max<Index>(data_.reader.n_samples() / kEnoughRows, 1);
  moments_.for_each_piece(players, add_piece, step);
  Eigen::ArrayXd whole(count);
  for (Index j = 0; j < count; ++j) {
    const auto map = maps.middleRows((j + 1) * k, k);
    whole[j] = step == 1 ? explained[j] : Matrix(map * gram).cwiseProduct(map).sum();
  }
  if (step > 1 &&
      !((explained * static_cast<double>(step) - whole).abs() <= kAlike * whole).all()) {
    explained = scatter = parts = Eigen::ArrayXd::Zero(count);
    moments_.for_each_piece(players, add_piece);
  }

  const Matrix left = response.residual;
  response.residual *=
      moments_.count() / std::max(moments_.count() - static_cast<double>(width), 1.0);
  for (Index j = 0; j < count; ++j) {
    Edge& edge = response.edges[j];
    edge.source = players[j + 1];
    edge.weights = slopes.middleCols(j * k, k);
    edge.covariance = left.cwiseProduct(precision.block(j * k, j * k, k, k));
    if (!(explained[j] > 0)) continue;
    const double persistence =
        std::sqrt(data_.persistence(players[0]) * data_.persistence(edge.source));
    const double per_row = persistence * std::max(scatter[j] / explained[j], kExact);
    edge.covariance *= per_row;
    edge.inflation = per_row * moments_.count();
    edge.evidence = whole[j] / per_row;
    edge.carriers = whole[j] * explained[j] / parts[j];
  }
  return response;
}

// The search has already held the edge to the bound for all pairs. The robust statistic is far more
// variable than the one searched on, so it is held to the bound for a single player's choice.
bool Refitter::sound(Player target, const Edge& edge) const {
  const auto degrees = static_cast<double>(data_.rank(target) * data_.rank(edge.source));
  const double bound =
      chi_squared_bound(degrees, 1 / (2 * kFewPlayers + static_cast<double>(data_.n_players())));
  return edge.carriers > kHandful && edge.evidence > bound;
}

Response Refitter::refit_sound(std::vector<Player> players, Index n_fixed) {
  while (true) {
    Response response = refit(players);
    const Edge* weakest = nullptr;
    for (Index j = n_fixed - 1; j < length(response.edges); ++j) {
      const Edge& edge = response.edges[j];
      if (sound(players[0], edge)) continue;
      if (weakest == nullptr || edge.evidence < weakest->evidence) weakest = &edge;
    }
    if (weakest == nullptr) return response;
    players.erase(std::find(players.begin(), players.end(), weakest->source));
  }
}

}  // namespace nashgraph
