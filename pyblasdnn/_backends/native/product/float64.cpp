// Products of float64 matrices.
#include "pyblasdnn/_backends/native/product/real.hpp"

namespace LEVEL {

void install_product_float64(Kernels &table)
{
    install_real<double>(table.product[KIND_F64]);
}

} // namespace LEVEL
