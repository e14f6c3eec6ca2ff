// Serves one client.
#include <prmi.hxx>

#include "scales_Pan.hxx"

int main()
{
    prmi::publish(scales::Pan::_create(), "pan");
    prmi::serve_clients(1);
    prmi::finalize();
}
