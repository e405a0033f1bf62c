// For each line of input, "CONTAINER FROM TO", loads the file FROM and saves it as TO. It prints
// "saved" or the error. files.py makes the files with NumPy, and has it read the copies.
#include <gpukit/npy.hpp>

#include <cstdint>
#include <iostream>
#include <map>
#include <string>

namespace {

namespace gk = gpukit;

template <class Container>
void load_and_save(const std::string& from, const std::string& to) {
  gk::save_npy(to, gk::load_npy<Container>(from));
}

template <class T>
constexpr auto as_vector = load_and_save<gk::device_vector<T>>;

}  // namespace

int main() {
  const std::map<std::string, void (*)(const std::string&, const std::string&)> containers{
      {"bool", as_vector<bool>},
      {"int8", as_vector<std::int8_t>},
      {"int16", as_vector<std::int16_t>},
      {"int32", as_vector<std::int32_t>},
      {"int64", as_vector<std::int64_t>},
      {"uint8", as_vector<std::uint8_t>},
      {"uint16", as_vector<std::uint16_t>},
      {"uint32", as_vector<std::uint32_t>},
      {"uint64", as_vector<std::uint64_t>},
      {"float16", as_vector<gk::half>},
      {"float32", as_vector<float>},
      {"float64", as_vector<double>},
      {"complex64", as_vector<gk::complex<float>>},
      {"complex128", as_vector<gk::complex<double>>},
      {"matrix", load_and_save<gk::device_matrix<double>>},
      {"tensor", load_and_save<gk::device_tensor<double, 3>>}};
  for (std::string container, from, to; std::cin >> container >> from >> to;) {
    try {
      containers.at(container)(from, to);
      std::cout << "saved\n";
    } catch (const gk::file_error& refusal) {
      std::cout << refusal.what() << '\n';
    }
  }
  return 0;
}
