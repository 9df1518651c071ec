-- The distance in km between two places on the earth, which are given in degrees.
case when latitude1 + longitude1 + latitude2 + longitude2 is not null then
    2 * {{ earth_radius }} * asin(sqrt(least(1,
        pow(sin(radians(latitude2::double - latitude1) / 2), 2)
        + cos(radians(latitude1)) * cos(radians(latitude2)) * pow(sin(radians(longitude2::double - longitude1) / 2), 2)
    )))
end
