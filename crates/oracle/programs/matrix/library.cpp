// needs: headers
// The standard library, whose inline code meets its compiled half.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "common.h"

int main() {
  std::map<std::string, std::vector<double>> groups;
  for (int i = 0; i < 40; i++) groups["group " + std::to_string(i * 7 % 5)].push_back(i * 37 % 11 / 4.0);
  std::function<double(double)> twice = [factor = std::make_shared<int>(2)](double x) { return x * *factor; };
  for (auto &[name, values] : groups) {
    std::sort(values.begin(), values.end(), std::greater<>());
    std::variant<int, std::string> label = name;
    printf("%s %g %zu\n", std::get<1>(label).c_str(), twice(values[1]), values.size());
  }
}
