defaults: [kayles, _self_]
name: fast_kayles
