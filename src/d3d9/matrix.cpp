#include "d3d9/matrix.h"

namespace weft::d3d9 {
namespace {

/// The vector whose product with any row is the determinant of that row above these three.
Vector cofactors(const Vector& a, const Vector& b, const Vector& c) {
    const auto minor = [&](size_t i, size_t j) { return b[i] * c[j] - b[j] * c[i]; };
    const auto without = [&](size_t i, size_t j, size_t k) {
        return a[i] * minor(j, k) - a[j] * minor(i, k) + a[k] * minor(i, j);
    };
    return {without(1, 2, 3), -without(0, 2, 3), without(0, 1, 3), -without(0, 1, 2)};
}

} // namespace

Matrix inverseTranspose(const Matrix& matrix) {
    const auto& [a, b, c, d] = matrix;
    Matrix result{cofactors(b, c, d), cofactors(c, a, d), cofactors(d, a, b), cofactors(b, a, c)};
    const float determinant = a[0] * result[0][0] + a[1] * result[0][1] + a[2] * result[0][2] + a[3] * result[0][3];
    const float scale = determinant == 0 ? 0 : 1 / determinant;
    for (size_t i = 0; i < 4; ++i) {
        for (size_t j = 0; j < 4; ++j) result[i][j] = determinant == 0 ? matrix[j][i] : result[i][j] * scale;
    }
    return result;
}

} // namespace weft::d3d9
