// DO-NOT-DELETE splicer.begin(scales.Pan.moment)
double sum = 0;
for (int i = u.lower(0); i <= u.upper(0); i++)
    sum += i * u(i);
return sum;
// DO-NOT-DELETE splicer.end(scales.Pan.moment)

// DO-NOT-DELETE splicer.begin(scales.Pan.language)
return "C++";
// DO-NOT-DELETE splicer.end(scales.Pan.language)
