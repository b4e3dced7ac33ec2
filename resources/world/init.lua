-- Mindloft's side of a Luanti server. Requests are JSON lines on standard input, and each answer is a line
-- that starts with "@". Places are in blocks from the corner of a square of SIZE.

local SIZE, CORNER, TILE, LOWEST, HIGHEST = 640, -352, 80, -32, 127
local CELL, SIGHT, HEARING, STRIDE, EYES = 8, 12, 32, 50, 2
local WATER, GRASS, SAND, SNOW, FOREST, ROCK, SAVANNA = 1, 2, 3, 4, 5, 6, 7
local floor, sqrt = math.floor, math.sqrt

local heights, grounds, things, sounding = {}, {}, {}, {}
local kinds = {} -- By content id: a kind of ground, "cover" for what grows above it, or false.

local function kind_of(id)
	local name = minetest.get_name_from_content_id(id)
	local node = minetest.registered_nodes[name]
	local groups = node.groups or {}
	if groups.water then return WATER end
	if groups.leaves or groups.tree or name == "default:cactus" then return "cover" end
	if name == "air" or name == "ignore" or not node.walkable then return false end
	for _, pair in ipairs({{"snow", SNOW}, {":ice", SNOW}, {"sand", SAND}, {"dry", SAVANNA}, {"dirt", GRASS}}) do
		if name:find(pair[1]) then return pair[2] end
	end
	return ROCK
end

-- Unloaded terrain reads as "ignore", so a tile is loaded whole the first time that it is needed.
local buffer = {}
local function scan(left, top)
	local manip = minetest.get_voxel_manip()
	local low, high = manip:read_from_map(
		{x = CORNER + left, y = LOWEST, z = CORNER + top},
		{x = CORNER + left + TILE - 1, y = HIGHEST, z = CORNER + top + TILE - 1})
	local area, data = VoxelArea:new({MinEdge = low, MaxEdge = high}), manip:get_data(buffer)
	for z = top, top + TILE - 1 do
		for x = left, left + TILE - 1 do
			local index, covered, column = area:index(CORNER + x, HIGHEST, CORNER + z), false, z * SIZE + x
			heights[column], grounds[column] = LOWEST, WATER
			for y = HIGHEST, LOWEST, -1 do
				local id = data[index]
				if kinds[id] == nil then kinds[id] = kind_of(id) end
				if kinds[id] == "cover" then
					covered = true
				elseif kinds[id] then
					heights[column], grounds[column] = y, covered and kinds[id] ~= WATER and FOREST or kinds[id]
					break
				end
				index = index - area.ystride
			end
		end
	end
end

local function column(x, z)
	x, z = floor(x + 0.5), floor(z + 0.5)
	local key = z * SIZE + x
	if not heights[key] then scan(x - x % TILE, z - z % TILE) end
	return heights[key], grounds[key]
end

local function cell_of(x, z) return floor(z / CELL) * (SIZE / CELL) + floor(x / CELL) end
local function distance(x, z, to_x, to_z) return sqrt((x - to_x) ^ 2 + (z - to_z) ^ 2) end

local function in_view(x, z, to_x, to_z, far)
	local from, to = column(x, z) + EYES, column(to_x, to_z) + EYES
	for along = 2, far - 2, 2 do
		local share = along / far
		if column(x + (to_x - x) * share, z + (to_z - z) * share) > from + (to - from) * share then return false end
	end
	return true
end

local function look(x, z, cells, near)
	local last = SIZE / CELL - 1
	for row = math.max(floor((z - SIGHT) / CELL), 0), math.min(floor((z + SIGHT) / CELL), last) do
		for place = math.max(floor((x - SIGHT) / CELL), 0), math.min(floor((x + SIGHT) / CELL), last) do
			local cell, to_x, to_z = row * (last + 1) + place, (place + 0.5) * CELL, (row + 0.5) * CELL
			local far = distance(x, z, to_x, to_z)
			if far <= SIGHT and (cells[cell] or far < CELL or in_view(x, z, to_x, to_z, far)) then
				cells[cell] = select(2, column(to_x, to_z))
				for _, thing in pairs(things[cell] or {}) do
					near[thing] = math.min(near[thing] or SIZE, distance(x, z, thing.x, thing.z))
				end
			end
		end
	end
end

local function listed(near)
	local found = {}
	for thing, far in pairs(near) do
		found[#found + 1] = ('[%d,%d,"%s",%.1f]'):format(thing.x, thing.z, minetest.get_node(thing.at).name, far)
	end
	table.sort(found)
	return table.concat(found, ",")
end

local answers = {}

-- A step has STRIDE to spend. A block costs one, a climb of more than one block its height, and water double.
function answers.walk(asked)
	local x, z, cells, seen, heard = asked.x, asked.z, {}, {}, {}
	local far, spent = distance(x, z, asked.to_x, asked.to_z), 0
	local function sense()
		look(x, z, cells, seen)
		for _, thing in ipairs(sounding) do
			local apart = distance(x, z, thing.x, thing.z)
			if apart <= HEARING then heard[thing] = math.min(heard[thing] or SIZE, apart) end
		end
	end
	for along = 1, math.ceil(far) do
		local share = math.min(along / far, 1)
		local next_x, next_z = asked.x + (asked.to_x - asked.x) * share, asked.z + (asked.to_z - asked.z) * share
		local height, ground = column(next_x, next_z)
		spent = spent + math.max(height - column(x, z), 1) + (ground == WATER and 1 or 0)
		if spent >= STRIDE and along > 1 then break end
		x, z = next_x, next_z
		if along % 4 == 0 then sense() end
	end
	x, z = floor(x + 0.5), floor(z + 0.5)
	sense()
	local flat = {}
	for cell, ground in pairs(cells) do flat[#flat + 1] = ("[%d,%d]"):format(cell, ground) end
	return ('{"x":%d,"z":%d,"cells":[%s],"seen":[%s],"heard":[%s]}'):format(
		x, z, table.concat(flat, ","), listed(seen), listed(heard))
end

function answers.dry(asked)
	return tostring(select(2, column(asked.x, asked.z)) ~= WATER)
end

-- Nothing is put in the sea.
function answers.put(asked)
	for _, each in ipairs(asked.things) do
		local height, ground = column(each[1], each[2])
		if ground ~= WATER then
			local thing = {x = each[1], z = each[2], at = {x = CORNER + each[1], y = height + 1, z = CORNER + each[2]}}
			local cell = cell_of(thing.x, thing.z)
			minetest.load_area(thing.at)
			minetest.swap_node(thing.at, {name = each[3]})
			things[cell] = things[cell] or {}
			things[cell][thing.z * SIZE + thing.x] = thing
			if asked.sounding then sounding[#sounding + 1] = thing end
		end
	end
	return "true"
end

function answers.dig(asked)
	local here, key = things[cell_of(asked.x, asked.z)] or {}, asked.z * SIZE + asked.x
	local thing = here[key]
	if thing then minetest.swap_node(thing.at, {name = "air"}) end
	here[key] = nil
	return tostring(thing ~= nil)
end

function answers.clear()
	for _, here in pairs(things) do
		for _, thing in pairs(here) do minetest.swap_node(thing.at, {name = "air"}) end
	end
	things, sounding = {}, {}
	return "true"
end

local function say(text)
	io.write("@", text, "\n")
	io.flush()
end

-- Reading blocks the server, so it starts only once the terrain is whole. It ends when Mindloft does.
local state = "starting"
minetest.register_globalstep(function()
	if state == "starting" and minetest.settings:get_bool("mindloft_generate") then
		state = "generating"
		minetest.emerge_area(
			{x = CORNER, y = LOWEST, z = CORNER}, {x = CORNER + SIZE - 1, y = HIGHEST, z = CORNER + SIZE - 1},
			function(_, _, left) if left == 0 then state = "ready" end end)
	elseif state == "starting" or state == "ready" then
		state = "ended"
		say("true")
		for line in function() return io.read("*l") end do
			local asked = minetest.parse_json(line)
			say(answers[asked.op](asked))
		end
		minetest.request_shutdown()
	end
end)
