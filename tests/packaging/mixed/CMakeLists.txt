cmake_minimum_required(VERSION 3.20)
project(scales CXX Fortran)
find_package(prmi REQUIRED COMPONENTS fortran)

add_executable(server_fortran fortran/server.f90)
prmi_add_sidl(server_fortran SERVER scales.sidl LANGUAGE fortran IMPL_DIRECTORY fortran)
target_link_libraries(server_fortran PRIVATE prmi::fortran)

add_executable(client_fortran fortran/client.f90)
prmi_add_sidl(client_fortran CLIENT scales.sidl LANGUAGE fortran)
target_link_libraries(client_fortran PRIVATE prmi::fortran)

add_executable(server_cxx cxx/server.cxx)
prmi_add_sidl(server_cxx SERVER scales.sidl LANGUAGE cxx IMPL_DIRECTORY cxx)
target_link_libraries(server_cxx PRIVATE prmi::prmi)

add_executable(client_cxx cxx/client.cxx)
prmi_add_sidl(client_cxx CLIENT scales.sidl LANGUAGE cxx)
target_link_libraries(client_cxx PRIVATE prmi::prmi)

# A library, whose users get its modules.
add_library(stubs)
prmi_add_sidl(stubs CLIENT scales.sidl LANGUAGE fortran)
target_link_libraries(stubs PUBLIC prmi::fortran)
add_executable(client_f08 fortran/client_f08.f90)
target_link_libraries(client_f08 PRIVATE stubs)

# C++ calls Fortran within one process.
add_executable(both cxx/client.cxx)
target_compile_definitions(both PRIVATE LOCAL)
prmi_add_sidl(both CLIENT scales.sidl LANGUAGE cxx)
prmi_add_sidl(both SERVER scales.sidl LANGUAGE fortran IMPL_DIRECTORY fortran)
target_link_libraries(both PRIVATE prmi::fortran)
