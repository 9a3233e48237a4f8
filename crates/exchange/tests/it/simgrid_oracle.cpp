// Prints what SimGrid sees in a platform: each host, then the route of each pair of hosts that
// standard input names, one name to a line.
#include <algorithm>
#include <iostream>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>

int main(int argc, char** argv) {
  simgrid::s4u::Engine engine(&argc, argv);
  engine.load_platform(argv[1]);
  engine.seal_platform();
  std::cout.precision(17);
  for (auto* host : engine.get_all_hosts())
    std::cout << host->get_name() << '\t' << host->get_speed() << '\t' << host->get_core_count() << '\n';
  std::cout << '\n';
  for (std::string from, to; std::getline(std::cin, from) && std::getline(std::cin, to);) {
    std::vector<simgrid::s4u::Link*> links;
    double latency = 0, narrowest = 1e300;
    engine.host_by_name(from)->route_to(engine.host_by_name(to), links, &latency);
    for (auto* link : links) narrowest = std::min(narrowest, link->get_bandwidth());
    std::cout << links.size() << '\t' << latency << '\t' << narrowest << '\n';
  }
  if (argc > 2) {
    for (auto* function : {"master", "worker"}) engine.register_function(function, [](int, char**) {});
    engine.load_deployment(argv[2]);
    engine.run();
  }
}
