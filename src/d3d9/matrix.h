#pragma once

#include "d3d9/base.h"

namespace weft::d3d9 {

inline Vector operator*(const Vector& row, const Matrix& matrix) {
    using Lanes = float __attribute__((vector_size(sizeof(Vector))));
    const auto lanes = [&](size_t i) { return std::bit_cast<Lanes>(matrix[i]); };
    return std::bit_cast<Vector>(lanes(0) * row[0] + lanes(1) * row[1] + lanes(2) * row[2] + lanes(3) * row[3]);
}

inline Matrix operator*(const Matrix& a, const Matrix& b) { return {a[0] * b, a[1] * b, a[2] * b, a[3] * b}; }

inline bool isAffine(const Matrix& matrix) {
    return matrix[0][3] == 0 && matrix[1][3] == 0 && matrix[2][3] == 0 && matrix[3][3] == 1;
}

/// The transpose of the inverse, which transforms normals and planes. Windows uses a singular matrix as its own
/// inverse.
Matrix inverseTranspose(const Matrix& matrix);

} // namespace weft::d3d9
