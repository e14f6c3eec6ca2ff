cmake_minimum_required(VERSION 3.20)
project(heat C)
find_package(prmi 0.1 REQUIRED)

add_executable(solver solver.c strip.c)
prmi_add_sidl(solver SERVER heat.sidl)
target_link_libraries(solver PRIVATE prmi::prmi)

add_executable(driver driver.c strip.c plate.c)
prmi_add_sidl(driver CLIENT heat.sidl)
target_link_libraries(driver PRIVATE prmi::prmi)
